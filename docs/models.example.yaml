# chemprompt run topic=... models=docs/models.example.yaml model=claude
# Only the entries of the model that you choose are used, so only its key is needed.
model_list:
  - model_name: gpt
    litellm_params:
      model: openai/gpt-6.1-sol
      api_key: os.environ/OPENAI_API_KEY
      rpm: 500
      tpm: 500000

  - model_name: claude
    litellm_params:
      model: anthropic/claude-sonnet-5-5
      api_key: os.environ/ANTHROPIC_API_KEY

  - model_name: gemini
    litellm_params:
      model: gemini/gemini-3.8-flash
      api_key: os.environ/GEMINI_API_KEY

  - model_name: azure
    litellm_params:
      model: azure/my-deployment
      api_base: os.environ/AZURE_API_BASE
      api_key: os.environ/AZURE_API_KEY
    model_info:
      base_model: azure/gpt-6.1-sol # Gives the prices and limits.

  - model_name: ollama
    litellm_params:
      model: ollama_chat/qwen3:14b
      api_base: http://localhost:11434
      num_ctx: 40960 # By default 32,768, or a multiple of it for a longer paper.
    model_info: {max_input_tokens: 32768, input_cost_per_token: 0, output_cost_per_token: 0}

  - model_name: proxy
    litellm_params:
      model: litellm_proxy/lab-model
      api_base: http://localhost:4000
      api_key: os.environ/LITELLM_PROXY_API_KEY
    model_info: {base_model: openai/gpt-6.1-sol}

  # Two entries with one name are two deployments of one model, and share the calls.
  - model_name: vllm
    litellm_params: {model: hosted_vllm/Qwen/Qwen3-32B, api_base: "http://localhost:8000/v1"}
    model_info: {max_input_tokens: 32768, input_cost_per_token: 0, output_cost_per_token: 0}
  - model_name: vllm
    litellm_params: {model: hosted_vllm/Qwen/Qwen3-32B, api_base: "http://localhost:8001/v1"}
    model_info: {max_input_tokens: 32768, input_cost_per_token: 0, output_cost_per_token: 0}

router_settings:
  model_group_alias:
    wiki: gpt
